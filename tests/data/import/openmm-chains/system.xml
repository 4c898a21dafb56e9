<?xml version="1.0" ?>
<System openmmVersion="8.6.1" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="2" y="0" z="0"/>
		<B x=".25" y="2.1875" z="0"/>
		<C x="-.5" y=".375" z="2.25"/>
	</PeriodicBoxVectors>
	<Particles>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
	</Particles>
	<Constraints/>
	<Forces>
		<Force alpha="0" cutoff=".9" dispersionCorrection="0" ewaldTolerance=".0005" exceptionsUsePeriodic="0" forceGroup="0" includeDirectSpace="1" ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="4" name="NonbondedForce" nx="0" ny="0" nz="0" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="-1" type="NonbondedForce" useSwitchingFunction="0" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".1" q="-.6" sig=".25"/>
				<Particle eps=".6" q=".3" sig=".32"/>
				<Particle eps=".4" q="-.2" sig=".3"/>
				<Particle eps=".1" q=".5" sig=".25"/>
				<Particle eps=".6" q="-.5" sig=".32"/>
				<Particle eps=".4" q=".35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".1" q="-.6" sig=".25"/>
				<Particle eps=".6" q=".3" sig=".32"/>
				<Particle eps=".4" q="-.2" sig=".3"/>
				<Particle eps=".1" q=".5" sig=".25"/>
				<Particle eps=".6" q="-.5" sig=".32"/>
				<Particle eps=".4" q=".35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".1" q="-.6" sig=".25"/>
				<Particle eps=".6" q=".3" sig=".32"/>
				<Particle eps=".4" q="-.2" sig=".3"/>
				<Particle eps=".1" q=".5" sig=".25"/>
				<Particle eps=".6" q="-.5" sig=".32"/>
				<Particle eps=".4" q=".35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".1" q="-.6" sig=".25"/>
				<Particle eps=".6" q=".3" sig=".32"/>
				<Particle eps=".4" q="-.2" sig=".3"/>
				<Particle eps=".1" q=".5" sig=".25"/>
				<Particle eps=".6" q="-.5" sig=".32"/>
				<Particle eps=".4" q=".35" sig=".3"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps=".6" q="-.8" sig=".31"/>
				<Particle eps="0" q=".4" sig="1"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="2" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="2" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="3" q="-.06666666666666668" sig="1"/>
				<Exception eps="0" p1="1" p2="3" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="3" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="4" q="-.25" sig="1"/>
				<Exception eps="0" p1="2" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="-.125" sig="1"/>
				<Exception eps="0" p1="3" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="4" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="6" q="-.058333333333333334" sig="1"/>
				<Exception eps="0" p1="4" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="5" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="8" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="9" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="9" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="10" q="-.06666666666666668" sig="1"/>
				<Exception eps="0" p1="8" p2="10" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="10" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="11" q="-.25" sig="1"/>
				<Exception eps="0" p1="9" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="10" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="12" q="-.125" sig="1"/>
				<Exception eps="0" p1="10" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="11" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="10" p2="13" q="-.058333333333333334" sig="1"/>
				<Exception eps="0" p1="11" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="12" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="15" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="16" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="16" q="0" sig="1"/>
				<Exception eps=".2" p1="14" p2="17" q="-.06666666666666668" sig=".3"/>
				<Exception eps="0" p1="15" p2="17" q="0" sig="1"/>
				<Exception eps="0" p1="16" p2="17" q="0" sig="1"/>
				<Exception eps=".05" p1="15" p2="18" q="-.25" sig=".25"/>
				<Exception eps="0" p1="16" p2="18" q="0" sig="1"/>
				<Exception eps="0" p1="17" p2="18" q="0" sig="1"/>
				<Exception eps=".3" p1="16" p2="19" q="-.125" sig=".32"/>
				<Exception eps="0" p1="17" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="18" p2="19" q="0" sig="1"/>
				<Exception eps=".2" p1="17" p2="20" q="-.058333333333333334" sig=".3"/>
				<Exception eps="0" p1="18" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="19" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="22" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="23" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="23" q="0" sig="1"/>
				<Exception eps=".2" p1="21" p2="24" q="-.06666666666666668" sig=".3"/>
				<Exception eps="0" p1="22" p2="24" q="0" sig="1"/>
				<Exception eps="0" p1="23" p2="24" q="0" sig="1"/>
				<Exception eps=".05" p1="22" p2="25" q="-.25" sig=".25"/>
				<Exception eps="0" p1="23" p2="25" q="0" sig="1"/>
				<Exception eps="0" p1="24" p2="25" q="0" sig="1"/>
				<Exception eps=".3" p1="23" p2="26" q="-.125" sig=".32"/>
				<Exception eps="0" p1="24" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="25" p2="26" q="0" sig="1"/>
				<Exception eps=".2" p1="24" p2="27" q="-.058333333333333334" sig=".3"/>
				<Exception eps="0" p1="25" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="26" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="29" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="30" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="30" q="0" sig="1"/>
				<Exception eps="0" p1="31" p2="32" q="0" sig="1"/>
				<Exception eps="0" p1="31" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="32" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="34" p2="35" q="0" sig="1"/>
				<Exception eps="0" p1="34" p2="36" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="36" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="38" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="38" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="40" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="40" p2="42" q="0" sig="1"/>
				<Exception eps="0" p1="41" p2="42" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="44" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="45" q="0" sig="1"/>
				<Exception eps="0" p1="44" p2="45" q="0" sig="1"/>
				<Exception eps="0" p1="46" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="46" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="47" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="50" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="51" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="51" q="0" sig="1"/>
				<Exception eps="0" p1="52" p2="53" q="0" sig="1"/>
				<Exception eps="0" p1="52" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="53" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="55" p2="56" q="0" sig="1"/>
				<Exception eps="0" p1="55" p2="57" q="0" sig="1"/>
				<Exception eps="0" p1="56" p2="57" q="0" sig="1"/>
				<Exception eps="0" p1="58" p2="59" q="0" sig="1"/>
				<Exception eps="0" p1="58" p2="60" q="0" sig="1"/>
				<Exception eps="0" p1="59" p2="60" q="0" sig="1"/>
				<Exception eps="0" p1="61" p2="62" q="0" sig="1"/>
				<Exception eps="0" p1="61" p2="63" q="0" sig="1"/>
				<Exception eps="0" p1="62" p2="63" q="0" sig="1"/>
				<Exception eps="0" p1="64" p2="65" q="0" sig="1"/>
				<Exception eps="0" p1="64" p2="66" q="0" sig="1"/>
				<Exception eps="0" p1="65" p2="66" q="0" sig="1"/>
				<Exception eps="0" p1="67" p2="68" q="0" sig="1"/>
				<Exception eps="0" p1="67" p2="69" q="0" sig="1"/>
				<Exception eps="0" p1="68" p2="69" q="0" sig="1"/>
				<Exception eps="0" p1="70" p2="71" q="0" sig="1"/>
				<Exception eps="0" p1="70" p2="72" q="0" sig="1"/>
				<Exception eps="0" p1="71" p2="72" q="0" sig="1"/>
				<Exception eps="0" p1="73" p2="74" q="0" sig="1"/>
				<Exception eps="0" p1="73" p2="75" q="0" sig="1"/>
				<Exception eps="0" p1="74" p2="75" q="0" sig="1"/>
				<Exception eps="0" p1="76" p2="77" q="0" sig="1"/>
				<Exception eps="0" p1="76" p2="78" q="0" sig="1"/>
				<Exception eps="0" p1="77" p2="78" q="0" sig="1"/>
				<Exception eps="0" p1="79" p2="80" q="0" sig="1"/>
				<Exception eps="0" p1="79" p2="81" q="0" sig="1"/>
				<Exception eps="0" p1="80" p2="81" q="0" sig="1"/>
				<Exception eps="0" p1="82" p2="83" q="0" sig="1"/>
				<Exception eps="0" p1="82" p2="84" q="0" sig="1"/>
				<Exception eps="0" p1="83" p2="84" q="0" sig="1"/>
				<Exception eps="0" p1="85" p2="86" q="0" sig="1"/>
				<Exception eps="0" p1="85" p2="87" q="0" sig="1"/>
				<Exception eps="0" p1="86" p2="87" q="0" sig="1"/>
			</Exceptions>
		</Force>
		<Force energy="4*epsilon*((sigma/r)^12-(sigma/r)^6)" forceGroup="0" name="CustomBondForce" type="CustomBondForce" usesPeriodic="0" version="3">
			<PerBondParameters>
				<Parameter name="sigma"/>
				<Parameter name="epsilon"/>
			</PerBondParameters>
			<GlobalParameters/>
			<EnergyParameterDerivatives/>
			<Bonds>
				<Bond p1="0" p2="3" param1=".28" param2=".35"/>
				<Bond p1="1" p2="4" param1=".28" param2=".35"/>
				<Bond p1="2" p2="5" param1=".28" param2=".35"/>
				<Bond p1="3" p2="6" param1=".28" param2=".35"/>
				<Bond p1="7" p2="10" param1=".28" param2=".35"/>
				<Bond p1="8" p2="11" param1=".28" param2=".35"/>
				<Bond p1="9" p2="12" param1=".28" param2=".35"/>
				<Bond p1="10" p2="13" param1=".28" param2=".35"/>
			</Bonds>
		</Force>
	</Forces>
</System>
