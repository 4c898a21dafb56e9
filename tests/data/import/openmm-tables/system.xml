<?xml version="1.0" ?>
<System openmmVersion="8.6.1" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="3" y="0" z="0"/>
		<B x="0" y="3" z="0"/>
		<C x="0" y="0" z="3"/>
	</PeriodicBoxVectors>
	<Particles>
		<Particle mass="16"/>
		<Particle mass="1"/>
		<Particle mass="1"/>
	</Particles>
	<Constraints/>
	<Forces>
		<Force alpha="0" cutoff="1.2" dispersionCorrection="1" ewaldTolerance=".0005" exceptionsUsePeriodic="0" forceGroup="0" includeDirectSpace="1" ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="4" name="NonbondedForce" nx="0" ny="0" nz="0" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="1" type="NonbondedForce" useSwitchingFunction="1" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps="0" q="-.8" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
				<Particle eps="0" q=".4" sig="1"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="1" p2="0" q="0" sig="1"/>
			</Exceptions>
		</Force>
		<Force cutoff="1.1" energy="acoef(type1, type2)/r^12 - bcoef(type1, type2)/r^6;" forceGroup="0" method="2" name="CustomNonbondedForce" switchingDistance="1" type="CustomNonbondedForce" useLongRangeCorrection="0" useSwitchingFunction="1" version="3">
			<PerParticleParameters>
				<Parameter name="type"/>
			</PerParticleParameters>
			<GlobalParameters/>
			<ComputedValues/>
			<EnergyParameterDerivatives/>
			<Particles>
				<Particle param1="1"/>
				<Particle param1="0"/>
				<Particle param1="0"/>
			</Particles>
			<Exclusions>
				<Exclusion p1="0" p2="1"/>
			</Exclusions>
			<Functions>
				<Function name="acoef" type="Discrete2DFunction" version="1" xsize="2" ysize="2">
					<Values>
						<Value v="1e-06"/>
						<Value v="2e-06"/>
						<Value v="2e-06"/>
						<Value v="3e-06"/>
					</Values>
				</Function>
				<Function name="bcoef" type="Discrete2DFunction" version="1" xsize="2" ysize="2">
					<Values>
						<Value v=".001"/>
						<Value v=".002"/>
						<Value v=".002"/>
						<Value v=".003"/>
					</Values>
				</Function>
			</Functions>
			<InteractionGroups/>
		</Force>
	</Forces>
</System>
